import { applyMutes, type MuteTarget, matchesMute, muteFor } from "@/lib/api/mutes/apply";
import { allMutes } from "@/lib/api/mutes/stored";
import type { ParsedParamsOf } from "@/lib/api/routes";
import { spellingsOf } from "@/lib/kinds/spellings";
import type { Findings } from "@/lib/model/api/findings";
import type { Finding, RecordedFinding } from "@/lib/model/finding";
import { FINDING_TITLES, typesTitled } from "@/lib/model/finding-titles";
import type { MuteRule } from "@/lib/model/mute";
import type { Database } from "@/lib/store/database";
import {
  countFindings,
  countSelected,
  type FindingFilter,
  type FindingHead,
  type FindingSelection,
  findFindings,
  rankFindings,
  readFindings,
} from "@/lib/store/reads/findings";
import type { Window } from "@/lib/store/reads/spans";
import { KubechurnError } from "@/lib/util/errors";
import { describeRef } from "@/lib/util/object-ref";
import { goesBy } from "@/lib/util/writer";
import type { QueryContext } from "./context";
import { fillPage, idsOf, pageOfRanking } from "./paging";
import { scopeOf } from "./scope";

export type CheckedHead = FindingHead & MuteTarget & { muted: boolean };

export async function findings(context: QueryContext, params: ParsedParamsOf<"findings">): Promise<Findings> {
  const { store, now } = context;
  const { state, muted, limit, ...filter } = params;
  const scope = await scopeOf(context, params);
  const rules = await allMutes(store, context.mutes);
  const selection = await selectFindings(context, rules, filter, scope.window);
  const page = await pageOfRanking(scope, limit, (amount) =>
    rankFindings(store, { ...selection, state }, muted, amount),
  );
  const { items, nextCursor } = fillPage(page, await readFindings(store, idsOf(page.items), scope.window));
  return {
    items: items.map((body) => applyMutes(body, rules, now)),
    nextCursor,
    total: await countSelected(store, { ...selection, state }, muted),
    counts: await countFindings(store, selection),
  };
}

export async function finding(context: QueryContext, params: ParsedParamsOf<"finding">): Promise<Finding> {
  const { store, now } = context;
  const { id } = params;
  const [head] = await findFindings(store, { id });
  if (!head)
    throw new KubechurnError("not-found", `There is no finding "${id}"; it may have passed its retention`);
  const period = params.until === undefined ? undefined : (await scopeOf(context, params)).window;
  const [body] = (await bodiesOf(store, [head], period)).values();
  if (!body) {
    const cause = period?.ended ? "was not active in that range" : "is damaged in the store";
    throw new KubechurnError("not-found", `The finding "${id}" ${cause}`);
  }
  return applyMutes(body, await allMutes(store, context.mutes), now);
}

/** Applies search and mutes to a filter. There are many resolved findings, so only possible matches are read. */
export async function selectFindings(
  context: QueryContext,
  rules: MuteRule[],
  filter: FindingFilter,
  period: Window,
): Promise<FindingSelection> {
  const searching = isSearch(filter);
  if (!searching && rules.length === 0) return { ...filter, period, muted: [] };
  const heads = await headsWithMutes(
    context,
    rules,
    searching ? filter : { ...filter, mutableBy: rules },
    period,
  );
  const muted = rowsOf(heads.filter((head) => head.muted));
  const found = searching && { q: undefined, writer: undefined, rows: rowsOf(heads) };
  return { ...filter, ...found, period, muted };
}

function isSearch({ writer, q }: FindingFilter): boolean {
  return writer !== undefined || q !== undefined;
}

function rowsOf(heads: Pick<FindingHead, "row">[]): number[] {
  return heads.map((head) => head.row);
}

export function bodiesOf(
  store: Database,
  heads: Pick<FindingHead, "row">[],
  period?: Window,
): Promise<Map<number, RecordedFinding>> {
  return readFindings(store, rowsOf(heads), period);
}

/** The findings that match a filter, most harmful first, without their evidence and with whether each is muted. */
export async function headsWithMutes(
  { store, now }: QueryContext,
  rules: MuteRule[],
  filter: FindingFilter,
  period: Window,
): Promise<CheckedHead[]> {
  const heads = await findFindings(store, filter, period);
  const titled = filter.q !== undefined && filter.writer === undefined ? typesTitled(filter.q) : [];
  const mustCheck = ({ type }: FindingHead) => isSearch(filter) && !titled.includes(type);
  const bodies = new Map([
    ...(await bodiesOf(store, heads.filter(mustCheck), period)),
    ...(await bodiesForRules(
      store,
      heads.filter((head) => !mustCheck(head)),
      rules,
      period,
    )),
  ]);
  return heads.flatMap((head) => {
    const body = bodies.get(head.row);
    if (mustCheck(head) && !(body && matchesSearch(body, filter))) return [];
    const mutable = { ...head, fields: body?.fields ?? [], writers: body?.writers ?? [] };
    return { ...mutable, muted: muteFor(mutable, rules, now) !== undefined };
  });
}

/** Reads only the bodies that a mute by path or writer needs to inspect, since bodies are large. */
function bodiesForRules(
  store: Database,
  heads: FindingHead[],
  rules: MuteRule[],
  period: Window,
): Promise<Map<number, RecordedFinding>> {
  const deep = rules
    .filter(({ path, writer }) => path !== undefined || writer !== undefined)
    .map(({ path: _, writer: __, ...others }) => others);
  const wanted = heads.filter((head) =>
    deep.some((rule) => matchesMute({ ...head, fields: [], writers: [] }, rule)),
  );
  return bodiesOf(store, wanted, period);
}

function matchesSearch(
  { object, type, summary, fields, writers }: RecordedFinding,
  { writer, q = "" }: FindingFilter,
): boolean {
  const names = writers.flatMap(({ name, user }) => [name ?? "", user ?? ""]);
  const texts = [
    describeRef(object),
    `${object.kind}/${object.name}`,
    type,
    FINDING_TITLES[type],
    summary,
    ...fields,
    ...names,
  ];
  return (
    (writer === undefined || writers.some((participant) => goesBy(participant, writer))) &&
    spellingsOf(q).some((sought) => texts.some((text) => text.toLowerCase().includes(sought.toLowerCase())))
  );
}
