import { describe, expect, test } from "vitest";
import { connect } from "@/lib/kube/client";
import { listWatch } from "@/lib/kube/list-watch";
import { sharedCluster } from "@/test/support/cluster";
import { refuse, startFaultProxy } from "@/test/support/cluster/fault-proxy";
import { eventually } from "@/test/support/eventually";

const cluster = sharedCluster();
const resource = { group: "", version: "v1", kind: "ConfigMap", plural: "configmaps", namespaced: true };

/** A namespace with some ConfigMaps, and a proxy through which to follow them. */
async function setUp(t, ...names) {
  const namespace = await cluster.namespace();
  const proxy = await startFaultProxy(cluster);
  const stopping = new AbortController();
  t.onTestFinished(() => stopping.abort());
  t.onTestFinished(proxy.stop);
  const create = (name, metadata = {}) =>
    cluster.api.create({ apiVersion: "v1", kind: "ConfigMap", metadata: { name, namespace, ...metadata } });
  for (const name of names) await create(name);

  const events = [];
  const states = [];
  const follow = ({ hold = () => undefined, ...options } = {}) =>
    listWatch({
      client: connect({ kubeconfig: proxy.kubeconfig }),
      scope: { resource, namespace },
      signal: stopping.signal,
      onEvent(event) {
        events.push(event);
        return hold(event);
      },
      onState: (state) => states.push(state),
      ...options,
    });
  const story = () =>
    events
      .filter(({ type }) => type !== "bookmark")
      .map(({ type, event, object }) => (object ? `${event} ${object.metadata.name}` : type));
  const watching = () => eventually(() => states.at(-1)?.state === "watching");
  const failures = () => states.flatMap(({ error }) => error?.message ?? []);
  return { proxy, create, follow, events, story, watching, failures };
}

/** An interceptor for the first watch only. */
function firstWatch(answer) {
  let used = false;
  return (exchange) => {
    if (used || !exchange.watch) return false;
    used = true;
    answer(exchange.response);
    return true;
  };
}

describe.concurrent("listWatch", () => {
  test("lists page by page, then watches from the list's version", async (t) => {
    const { proxy, create, follow, story, events, watching } = await setUp(t, "a", "b", "c");
    proxy.intercept(({ url }) => url.searchParams.set("limit", "2"));
    follow();
    await watching();
    await create("d");
    await eventually(() =>
      expect(story()).toEqual(["list-start", "listed a", "listed b", "listed c", "list-end", "added d"]),
    );
    expect(proxy.seen.filter(({ url }) => url.searchParams.has("continue"))).toHaveLength(1);
    expect(events[1].object).toMatchObject({ apiVersion: "v1", kind: "ConfigMap" });
  });

  test("starts the list again when its continue token has expired", async (t) => {
    const { proxy, follow, story, watching } = await setUp(t, "a", "b");
    proxy.intercept((exchange) => {
      exchange.url.searchParams.set("limit", "1");
      if (!exchange.url.searchParams.has("continue")) return false;
      proxy.intercept();
      return refuse(exchange, 410, "The provided continue parameter is too old");
    });
    follow();
    await watching();
    expect(story()).toEqual(["list-start", "listed a", "list-start", "listed a", "listed b", "list-end"]);
  });

  test("asks for smaller pages when one is too large to hold", async (t) => {
    const { proxy, follow, story, watching } = await setUp(t, "a");
    proxy.intercept(
      ({ url, response }) =>
        url.searchParams.get("limit") === "250" && Boolean(response.end(Buffer.alloc(65 * 2 ** 20, " "))),
    );
    follow();
    await watching();
    expect(story()).toEqual(["list-start", "listed a", "list-end"]);
  });

  test("never takes another server's answer for an empty list", async (t) => {
    const { proxy, follow, story, failures } = await setUp(t, "a");
    proxy.intercept(({ response }) => Boolean(response.end('{"login":"please"}')));
    follow();
    await eventually(() => expect(failures()[0]).toContain("not what a Kubernetes API server sends"));
    expect(story()).toEqual([]);
  });

  test("resumes without a list", async (t) => {
    const { create, follow, story } = await setUp(t);
    const { metadata } = await create("before");
    await create("after");
    follow({ resumeFrom: metadata.resourceVersion });
    await eventually(() => expect(story()).toEqual(["added after"]));
  });

  test("lists again when the version to resume from is in the server's future", async (t) => {
    const { follow, story, events, watching } = await setUp(t, "a");
    follow({ resumeFrom: "999999999999" });
    await watching();
    expect(story()).toEqual(["list-start", "listed a", "list-end"]);
    expect(events[0].reason).toContain("restore of etcd");
  });

  test("applies selectors to the list and to the watch", async (t) => {
    const { create, follow, story, watching } = await setUp(t, "plain");
    follow({ labelSelector: "tier in (web)", fieldSelector: "metadata.name!=b" });
    await watching();
    for (const name of ["b", "c"]) await create(name, { labels: { tier: "web" } });
    await eventually(() => expect(story()).toEqual(["list-start", "list-end", "added c"]));
  });

  test("bookmarks a quiet watch when it ends cleanly", async (t) => {
    const { proxy, follow, events } = await setUp(t);
    proxy.intercept(({ url }) => url.searchParams.delete("allowWatchBookmarks"));
    follow({ watchTimeout: 2000 });
    await eventually(() =>
      expect(events[2]).toMatchObject({ type: "bookmark", resourceVersion: events[1].resourceVersion }),
    );
  });

  test("delivers nothing more under back-pressure, and does not take the wait for a frozen connection", async (t) => {
    const { create, follow, story, watching, failures } = await setUp(t);
    const control = await setUp(t);
    let release = () => {};
    const held = new Promise((resolve) => {
      release = resolve;
    });
    follow({ watchTimeout: 4000, hold: ({ object }) => (object ? held : undefined) });
    await watching();
    await create("a");
    await create("b");
    await eventually(() => story().includes("added a"));
    const failuresBefore = failures();

    // Held for as long as it takes a really frozen watch, with the same timeout, to be noticed.
    control.proxy.intercept(firstWatch((response) => response.flushHeaders()));
    control.follow({ watchTimeout: 4000 });
    await eventually(() => expect(control.failures()[0]).toContain("froze"));
    expect(story().at(-1)).toBe("added a");
    release();
    await eventually(() => expect(story().slice(2)).toEqual(["added a", "added b"]));
    expect(failures()).toEqual(failuresBefore);
  });

  test("backs off from a server that closes every watch at once", async (t) => {
    const { proxy, follow, events, failures } = await setUp(t);
    proxy.intercept(({ watch, response }) => watch && Boolean(response.end()));
    follow();
    await eventually(() => failures().length >= 4);
    const times = proxy.seen.filter(({ watch }) => watch).map(({ time }) => time);
    expect(times[3] - times[0]).toBeGreaterThan(1500);
    expect(events.map(({ type }) => type)).toEqual(["list-start", "list-end"]);
  });

  test("repeats nothing and loses nothing when a watch is cut in mid-line", async (t) => {
    const { proxy, create, follow, story, failures } = await setUp(t);
    proxy.intercept(firstWatch((response) => create("a").then(() => response.end('{"type":"ADDED","obj'))));
    follow();
    await eventually(() => expect(story()).toEqual(["list-start", "list-end", "added a"]));
    expect(failures()[0]).toContain("cut short");
  });

  test("passes over an event beyond the size limit, and says so", async (t) => {
    const { proxy, follow, events } = await setUp(t);
    proxy.intercept(firstWatch((response) => response.write(`${"x".repeat(17 * 2 ** 20)}\n`)));
    follow();
    await eventually(() =>
      expect(events[2]).toMatchObject({ type: "gap", reason: expect.stringContaining("16 MiB") }),
    );
  });

  test("rejects what retrying cannot mend", async (t) => {
    const { follow } = await setUp(t);
    await expect(follow({ labelSelector: "a in" })).rejects.toMatchObject({ status: 400 });
    const scope = { resource: { ...resource, plural: "nonesuch" }, namespace: null };
    await expect(follow({ scope })).rejects.toMatchObject({ code: "not-found" });
  });
});
