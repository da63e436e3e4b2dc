import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { gzipSync } from "node:zlib";
import { afterAll, describe, expect, test } from "vitest";
import { statusOfFiles } from "@/lib/cli/workloads/status-of-files";
import { analyzeFiles } from "@/lib/recorder/analyze-files";
import { createMemoryRecording } from "@/lib/recorder/memory-recording";
import { createRecorder } from "@/lib/recorder/recorder";
import { readFiles } from "@/lib/sources/files";
import { asLines, noop, times } from "../hidden/support";
import { at, play, Timeline } from "../recorder/timeline";

const root = mkdtempSync(join(tmpdir(), "kubechurn-captures-"));
afterAll(() => rmSync(root, { recursive: true }));

function folderOf(files) {
  const folder = mkdtempSync(join(root, "in-"));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  return folder;
}

const line = (seconds, type, object) => JSON.stringify({ time: new Date(at(seconds)), type, object });

/** What a watch that ran from second 0 to `until` would have printed. */
function captureOf({ events }, until, only = undefined) {
  const lines = events
    .filter(({ object }) => !only || object.metadata.name === only)
    .map(({ time, object }) =>
      time < at(0) ? line(0, "ADDED", object) : line((time - at(0)) / 1000, "MODIFIED", object),
    );
  return [...lines, line(until, "BOOKMARK", {})].join("\n");
}

async function imported(path) {
  const updates = [];
  const recording = createMemoryRecording("test", (batch) => updates.push(...batch.updates));
  const recorder = await createRecorder({ recording });
  await readFiles([path], recorder);
  await recorder.finish();
  const [findings, runs, rollouts] = [recording.findings, recording.runs, recording.rollouts].map((all) => [
    ...all.values(),
  ]);
  return { updates, findings, runs, rollouts };
}

function eventful() {
  const timeline = new Timeline("web", "api");
  timeline.fight(5, "web", 8, 2);
  timeline.release(30, "web", 13);
  timeline.release(50, "api");
  return timeline;
}

describe("a timed capture", () => {
  test("gives what a live recorder concluded: a fight that resolved, a rollout and a stall", async () => {
    const live = await play(eventful(), 700);
    const { findings, runs, rollouts } = await imported(folderOf({ watch: captureOf(eventful(), 700) }));
    expect(live.findings).toMatchObject([{ type: "fight", state: "resolved", periodSeconds: 4 }]);
    expect(live.rollouts.map(({ state }) => state)).toEqual(["ready", "stalled"]);
    const essence = ({ id, state, firstSeen, lastSeen, periodSeconds, startedAt, outcome }) => [
      id,
      state,
      firstSeen,
      lastSeen,
      periodSeconds,
      startedAt,
      outcome,
    ];
    expect([...findings, ...runs, ...rollouts].map(essence)).toEqual(
      [...live.findings, ...live.runs, ...live.rollouts].map(essence),
    );
  });

  test("takes an object for new only if it was created within the capture", async () => {
    const made = (name, seconds) => ({
      apiVersion: "v1",
      kind: "Service",
      metadata: { name, namespace: "shop", uid: name, creationTimestamp: new Date(at(seconds)) },
    });
    const watch = [line(0, "ADDED", made("old", -500)), line(9, "ADDED", made("new", 9))].join("\n");
    const { updates } = await imported(folderOf({ watch }));
    expect(updates.map(({ type, time }) => [type, time])).toEqual([
      ["listed", at(0)],
      ["created", at(9)],
    ]);
  });

  test("names the line whose time cannot be read, and keeps the rest", async () => {
    const watch = captureOf(eventful(), 60).replace("2026-03-02T09:00:30.050Z", "02/03/2026 09:00");
    const { findings, problems } = await analyzeFiles([folderOf({ watch })], {});
    expect(findings).toHaveLength(1);
    expect(JSON.stringify(problems)).toContain("with a zone");
    expect(problems).toMatchObject([{ line: 12 }]);
  });

  test("reports lines from far back, and does not take them for a burst", async () => {
    const [web, api] = [new Timeline("web"), new Timeline("api")];
    web.fight(1, "web", 4, 2);
    api.fight(1, "api", 4, 2);
    const joined = (until) => folderOf({ watch: `${captureOf(web, until)}\n${captureOf(api, 9)}` });
    const { findings, problems } = await analyzeFiles([joined(600)], {});
    expect(findings).toMatchObject([{ object: { name: "web" } }]);
    expect(problems[0].reason).toContain("10 min before an earlier line's: sort the file");
    expect((await analyzeFiles([joined(9)], {})).findings).toHaveLength(2);
  });
});

describe("a folder", () => {
  test("is read as one recording in time order, and what is no recording is reported", async () => {
    const folder = folderOf({
      "a/api.jsonl.gz": gzipSync(captureOf(eventful(), 60, "api")),
      "b/web.jsonl": `\ufeff${captureOf(eventful(), 60, "web").replaceAll("\n", "\r\n\r\n")}`,
      "notes.txt": "Paged at nine.",
    });
    const { updates } = await imported(folder);
    expect(updates.map(({ time }) => time)).toEqual(
      eventful().events.map(({ time }) => Math.max(time, at(0))),
    );
    expect(JSON.stringify((await analyzeFiles([folder], {})).problems)).toContain("notes.txt");
  });

  test("gives status its manifests", async () => {
    const [web, api] = [...eventful().objects.values()].map((object) => JSON.stringify(object));
    const folder = folderOf({ "web.json": web, "more/api.yaml": api, "README.md": "# Shop" });
    const { items } = await statusOfFiles([folder], undefined, undefined);
    expect(items.map(({ object }) => object.name).sort()).toEqual(["api", "web"]);
  });

  test("with nothing to read is refused by name", async () => {
    const folder = folderOf({ "README.md": "# Shop" });
    await expect(analyzeFiles([folder], {})).rejects.toThrow(`The folder ${folder} holds no`);
    await expect(statusOfFiles([folder], undefined, undefined)).rejects.toThrow(
      `The folder ${folder} holds no`,
    );
  });
});

describe("without times", () => {
  const empty = (items) => JSON.stringify({ kind: "DeploymentList", apiVersion: "apps/v1", items });
  const versions = () => eventful().events.map(({ object }) => JSON.stringify(object));

  test.for([[[]], [null]])("a list whose items are %j is no objects", async ([items]) => {
    const file = join(folderOf({ "list.json": empty(items) }), "list.json");
    expect(await analyzeFiles([file], {})).toMatchObject({ read: { events: 0, skipped: 0 }, findings: [] });
    expect((await imported(file)).updates).toEqual([]);
  });

  test("an empty list does not keep a capture beside it from being imported", async () => {
    const capture = { "watch.jsonl": captureOf(eventful(), 60) };
    const { updates } = await imported(folderOf({ ...capture, "none.json": empty([]) }));
    expect(updates).toHaveLength(eventful().events.length);
  });

  test("a dump is analyzed beside an audit log", async () => {
    const folder = folderOf({ "dump.json": versions()[0], audit: asLines(times(60, (n) => noop(n))) });
    expect(await analyzeFiles([folder], {})).toMatchObject({
      read: { events: 61, skipped: 0 },
      findings: [{ object: { kind: "Service" } }],
    });
  });

  test("changes are not imported, nor a dump together with a capture", async () => {
    await expect(imported(folderOf({ watch: versions().join("\n") }))).rejects.toThrow("but no times");
    const mixed = folderOf({ "dump.json": versions()[0], watch: captureOf(eventful(), 60) });
    await expect(imported(mixed)).rejects.toThrow("import it by itself");
  });
});
