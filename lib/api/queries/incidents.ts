import { applyMutes } from "@/lib/api/mutes/apply";
import { allMutes } from "@/lib/api/mutes/stored";
import type { ParsedParamsOf } from "@/lib/api/routes";
import { oneForEachObject, titleOfIncident, totalCost } from "@/lib/findings/incidents";
import type { Incident, Incidents } from "@/lib/model/api/findings";
import { countFindings, findFindings, readFindings } from "@/lib/store/reads/findings";
import { countIncidents, rankIncidents, readFindingCosts } from "@/lib/store/reads/incidents";
import type { QueryContext } from "./context";
import { selectFindings } from "./findings";
import { pageOfRanking } from "./paging";
import { scopeOf } from "./scope";

const EXAMPLES = 6;

export async function incidents(
  context: QueryContext,
  params: ParsedParamsOf<"incidents"> & { rows?: number[] },
): Promise<Incidents> {
  const { store, now } = context;
  const { state, muted, limit, ...filter } = params;
  const scope = await scopeOf(context, params);
  const { window } = scope;
  const rules = await allMutes(store, context.mutes);
  const selection = await selectFindings(context, rules, filter, window);
  const page = await pageOfRanking(scope, limit, (amount) =>
    rankIncidents(store, { ...selection, state }, muted, amount),
  );
  const first = (amount: number) => page.items.flatMap(({ rows }) => rows.slice(0, amount));
  const leads = await readFindings(store, first(1), window);
  // Where the first is damaged, one of the next leads.
  const standIns = page.items.flatMap(({ rows }) => (leads.has(rows[0] ?? 0) ? [] : rows.slice(1, EXAMPLES)));
  for (const [row, lead] of standIns.length > 0 ? await readFindings(store, standIns, window) : [])
    leads.set(row, lead);
  const heads = await findFindings(store, { ...selection, rows: first(2 * EXAMPLES) }, window);
  const costs = await readFindingCosts(store, first(Number.POSITIVE_INFINITY), window);
  const items = page.items.flatMap(({ key, objects, rows }): Incident[] => {
    const lead = leads.get(rows.find((row) => leads.has(row)) ?? 0);
    if (!lead) return [];
    const examples = oneForEachObject(heads.filter(({ incident }) => incident === key)).slice(0, EXAMPLES);
    return [
      {
        id: key,
        title: titleOfIncident(lead, objects),
        objects,
        findings: rows.length,
        cost: totalCost(rows.flatMap((row) => costs.get(row) ?? [])),
        lead: applyMutes(lead, rules, now),
        examples: examples.map(({ id, object }) => ({ id, object })),
      },
    ];
  });
  const total = await countIncidents(store, { ...selection, state }, muted);
  return { items, nextCursor: page.nextCursor, total, counts: await countFindings(store, selection) };
}
