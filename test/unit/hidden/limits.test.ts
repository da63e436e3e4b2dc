import { gzipSync } from "node:zlib";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { readObjects } from "@/lib/kube/read-objects";
import { analyzeFiles } from "@/lib/recorder/analyze-files";
import { createFindingsRecording } from "@/lib/recorder/memory-recording";
import { createRecorder } from "@/lib/recorder/recorder";
import { RecentVersions } from "@/lib/requests/recent-versions";
import { readDocuments } from "@/lib/util/files/read-documents";
import { annotated, DEPLOYMENTS, shortLived } from "@/test/support/floods";
import { collect } from "@/test/support/store/contents";
import { asLines, event, scratchFile, startRecorder, times, web } from "./support";

describe("updates of versions that the watch never showed", () => {
  it("take no more work each as they pile up, and the no-ops among them still count", async () => {
    const { list, watch, audit, tick, concluded } = await startRecorder();
    list(0, web(1));
    watch(1, web(2));
    const lookUps = vi.spyOn(RecentVersions.prototype, "find");
    onTestFinished(() => lookUps.mockRestore());
    for (let n = 0; n < 1500; n++) {
      const seconds = 2 + n / 20;
      // Every tenth repeats the version before.
      await audit(seconds, event(seconds, { cites: 100 + n - Number(n % 10 === 9) }));
      if (n % 20 === 0) await tick(seconds);
    }
    expect(lookUps.mock.calls.length).toBeLessThan(1500 * 10);

    for (let seconds = 80; seconds < 400; seconds++) await tick(seconds);
    expect((await concluded()).noops).toBe(150);
  });
});

it("keeps nothing of deleted objects for analyze but their findings", async () => {
  const recording = createFindingsRecording("files");
  const recorder = await createRecorder({ recording, findingsOnly: true });
  let time = 0;
  for (const seen of [...shortLived(50), { event: "added", object: annotated("web", "") } as const])
    await recorder.push({ type: "object", time: ++time, scope: DEPLOYMENTS, ...seen });
  await recorder.finish();

  const states = await Promise.all(["findings", "actions"].map((space) => recording.state(space)));
  expect([recording.runs, ...states].map(({ size }) => size)).toEqual([0, 0, 0]);
});

describe("a file of empty objects", () => {
  const many = (text: string) => text.repeat(1_100_000);
  const texts = {
    "a List": `{"kind":"List","apiVersion":"v1","items":[${many("{},")}{}]}`,
    "an indented List": `{\n  "items": [\n${many("        {},\n")}{}]}`,
    "an audit export": `{"records":[${many("[],")}{}]}`,
    YAML: `kind: List\nitems:\n${many("- {}\n")}`,
    "lines that are kept until one shows the file's kind": `{"a":[${"{},".repeat(99)}{}]}\n`.repeat(11_000),
  };

  it.each(Object.keys(texts))("is refused before it is parsed, as %s", async (form) => {
    await expect(analyzeFiles([scratchFile(gzipSync(texts[form]))], {})).rejects.toThrow(
      /a million (maps or lists|values or lines) in a row/,
    );
  });

  it.each(["0", '{"a":1}'])("is refused without a look at each item, where those are %s", async (item) => {
    const items = `${`${item},`.repeat(60_000)}${JSON.stringify(web(1))}`;
    await expect(analyzeFiles([scratchFile(`{"kind":"List","items":[${items}]}`)], {})).rejects.toThrow(
      "holds no audit events and no Kubernetes objects",
    );
  });

  it("is refused as lines, also where the first is a real event", async () => {
    await expect(analyzeFiles([scratchFile(many("{}\n"))], {})).rejects.toThrow("holds no audit events");
    const file = scratchFile(asLines([event(1)]) + many("{}\n"));
    await expect(async () => {
      for await (const _ of readDocuments(file));
    }).rejects.toThrow("100,000 short documents in a row");
  });

  it("is told from a log that repeats a dense object, unless all of it would be kept", async () => {
    const rules = times(50_000, () => ({}));
    const log = asLines(times(25, (n) => ({ ...event(n), unread: rules })));
    expect((await analyzeFiles([scratchFile(log)], {})).read).toEqual({ events: 25, skipped: 0 });

    const manifests = asLines(times(25, (n) => ({ ...annotated(`web-${n}`, ""), rules })));
    await expect(readObjects(scratchFile(manifests))).rejects.toThrow("next to nothing");
  });

  it("is told from objects that are nearly all managedFields", async () => {
    const fieldsV1 = Object.fromEntries(times(1000, (n) => [`f:${n}`, { ".": {} }]));
    const file = scratchFile(asLines(times(600, () => ({ metadata: { managedFields: [{ fieldsV1 }] } }))));
    expect(await collect(readDocuments(file))).toHaveLength(600);
  });
});

describe("a long stretch without an object or an audit event", () => {
  const many = (text: string) => text.repeat(1_100_000);
  const object = asLines([web(1)]);
  async function countDocuments(text: string, reading = {}) {
    let documents = 0;
    for await (const _ of readDocuments(scratchFile(text), reading)) documents++;
    return documents;
  }

  it.each([
    ["empty items of YAML", () => many("-\n")],
    ["nested items of YAML", () => many("- ")],
    ["blank lines in YAML", () => `a: 1${many("\n")}`],
    ["a List of other things", () => `{"kind":"List","items":[${many('{"a":1},')}{}]}`],
    ["junk after an object", () => object + many("junk\n")],
  ])("is refused, as %s", async (_, text) => {
    await expect(countDocuments(text())).rejects.toThrow("in a row without a Kubernetes object");
  });

  it("is told from a List or an audit log with as many values", async () => {
    const rules = times(11_000, (n) => n % 10);
    const items = times(100, (n) => ({ ...web(n), rules }));
    expect(await readObjects(scratchFile(JSON.stringify({ kind: "List", items })))).toHaveLength(100);
    for (const sign of ["auditID", "AuditId", "protoPayload"])
      expect(await countDocuments(JSON.stringify({ value: times(100, () => ({ [sign]: "", rules })) }))).toBe(
        1,
      );
  });

  it("is told from other logs among the events, from a pod's log in a dump, and from an export", async () => {
    const other = `${JSON.stringify({ fields: times(50, () => 0) })}\n`.repeat(120_000);
    expect(await countDocuments(asLines([event(1)]) + other)).toBe(120_001);
    const log = `==== START logs for container a\n${many("\n")}==== END logs for container a\n`;
    expect(await countDocuments(object + log + object)).toBe(2);
    expect(await countDocuments('{"row":1}\n'.repeat(120_000), { holdsObjects: false })).toBe(120_000);
  });
});
