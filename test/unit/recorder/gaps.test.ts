import { describe, expect, test } from "vitest";
import { createMemoryRecording } from "@/lib/recorder/memory-recording";
import { createRecorder } from "@/lib/recorder/recorder";
import { at, SCOPES } from "./timeline";

const scope = SCOPES["deployments.apps"];
const STOPPED = "kubechurn was not running";

/** Plays steps such as "3 listing" to the real recorder. A step is a watch's state, "tick", "list" or "restart". */
async function gapsAfter(steps) {
  const gaps = [];
  const recording = createMemoryRecording("test", (batch) => void gaps.push(...batch.gaps));
  let recorder = await createRecorder({ recording });
  for (const [second, step] of steps.split(", ").map((text) => text.split(" "))) {
    const time = at(Number(second));
    if (step === "restart") recorder = await createRecorder({ recording });
    else if (step === "tick") recorder.push({ type: "tick", time });
    else if (step === "list") {
      recorder.push({ type: "list-start", time, scope, reason: "410 Gone" });
      recorder.push({ type: "list-end", time, scope, resourceVersion: second });
    } else {
      const message = step === "retrying" ? "refused" : "";
      const watch = { resource: "deployments.apps", namespace: null, state: step, message };
      recorder.push({ type: "watches", time, resolved: true, watches: [watch] });
    }
    await recorder.flush();
  }
  const secondOf = (time) => (Date.parse(time) - at(0)) / 1000;
  return gaps.map(({ from, to, reason, missed }) => [secondOf(from), secondOf(to), reason, missed]);
}

const LISTED = "0 starting, 0 tick, 1 listing, 1 list";
const RESUMED = "60 restart, 60 starting, 60 tick, 61 watching";
const LISTED_AGAIN = `${LISTED}, 2 watching, 10 tick, 10 listing, 12 list`;

describe("an outage that follows a list at once", () => {
  test.for([
    ["a stop before the next tick", `${LISTED}, 1 watching, ${RESUMED}`, [1, 61, STOPPED, false]],
    ["a stop before the watch is open", `${LISTED}, 1 tick, ${RESUMED}`, [1, 61, STOPPED, false]],
    ["a watch that cannot be opened", `${LISTED}, 1 retrying, 61 watching`, [1, 61, "refused", false]],
  ])("is a gap from the end of the list: %s", async ([, steps, gap]) => {
    expect(await gapsAfter(steps)).toEqual([gap]);
  });

  test.for([
    [RESUMED, STOPPED],
    ["12 retrying, 61 watching", "refused"],
  ])("stands beside the list's own gap, with its own reason: %s", async ([steps, reason]) => {
    expect(await gapsAfter(`${LISTED_AGAIN}, 12 tick, ${steps}`)).toEqual([
      [1, 12, "410 Gone", true],
      [12, 61, reason, false],
    ]);
  });

  test("a watch that is merely slow to open after its list leaves none", async () => {
    expect(await gapsAfter(`${LISTED}, 5 watching`)).toEqual([]);
    expect(await gapsAfter(`${LISTED_AGAIN}, 16 watching`)).toEqual([[1, 12, "410 Gone", true]]);
  });
});

test("an outage that ended just before a stop is not counted again", async () => {
  const steps = `${LISTED}, 2 watching, 10 tick, 10 retrying, 30 tick, 30 watching, ${RESUMED}`;
  expect(await gapsAfter(steps)).toEqual([
    [10, 30, "refused", false],
    [30, 61, STOPPED, false],
  ]);
});
