import { z } from "zod";
import { SourceStatus, WatchStatus } from "./coverage";
import { Json } from "./json";
import { KubeObject } from "./kube-object";
import { ListSchema } from "./list-schema";
import { ObjectRef } from "./object-ref";
import { WriteEstimate, WriteRequest } from "./request";
import { WatchScope } from "./resource";
import { MutatingWebhook } from "./webhook";

const at = z.object({ time: z.number() });
const scoped = at.extend({ scope: WatchScope });

/** Everything that the recorder is told, the passing of time included. Objects and bodies are not yet redacted. */
export const Observation = z.discriminatedUnion("type", [
  /** `listed` comes between a `list-start` and its `list-end`; the others are watch events. */
  scoped.extend({
    type: z.literal("object"),
    event: z.enum(["listed", "added", "modified", "deleted"]),
    object: KubeObject,
    /** A watch event that is being caught up, so it was written some time before it arrived. */
    late: z.boolean().optional(),
    /** The size of a watch event, by which those that are held back are bounded. */
    bytes: z.number().optional(),
  }),
  /** The answer for one of `Sink.missingConfigMaps`; null where it does not exist. */
  at.extend({ type: z.literal("fetched"), ref: ObjectRef, object: KubeObject.nullable() }),
  /** A list may start again before it ends. For a scope that was watched before, `reason` explains the gap. */
  scoped.extend({ type: z.literal("list-start"), reason: z.string() }),
  scoped.extend({ type: z.literal("list-end"), resourceVersion: z.string() }),
  /** A capture holds the scope from here on, so an object that it has not shown is not there. */
  scoped.extend({ type: z.literal("captured") }),
  /** The watch is known to be complete up to this version and time. */
  scoped.extend({ type: z.literal("bookmark"), resourceVersion: z.string() }),
  /** Something in the scope was passed over, such as an event beyond a limit. */
  scoped.extend({ type: z.literal("gap"), from: z.number(), reason: z.string() }),
  at.extend({ type: z.literal("schema"), group: z.string(), kind: z.string(), schema: ListSchema }),
  /** The state of every watch; it replaces the last. It is `resolved` once discovery has turned names into resources. */
  at.extend({ type: z.literal("watches"), watches: z.array(WatchStatus), resolved: z.boolean().optional() }),
  at.extend({ type: z.literal("source"), source: SourceStatus }),
  at.extend({ type: z.literal("request"), request: WriteRequest }),
  at.extend({
    type: z.literal("estimates"),
    estimates: z.array(WriteEstimate),
    /** Absent where they could not be read, or nothing called for it. */
    webhooks: z.array(MutatingWebhook).optional(),
  }),
  /** A source's place in its input, stored in one transaction with all that came before it. */
  at.extend({ type: z.literal("position"), key: z.string(), value: Json }),
  at.extend({ type: z.literal("tick") }),
]);
export type Observation = z.infer<typeof Observation>;

/** The recorder, as a source sees it. */
export type Sink = {
  /** Takes an observation at once. Where it answers a promise, the source must wait for it before reading more. */
  push(observation: Observation): Promise<void> | undefined;
  /** JSON.parse for a line of a watch, but quicker for an object in motion. The result shares parts with earlier ones. */
  parse?(line: Buffer): Json;
  /** ConfigMaps that are now referred to, and that the recorder did not keep. Each is given once. */
  missingConfigMaps?(): ObjectRef[];
  /** Resolves once all that was pushed is stored. */
  flush(): Promise<void>;
  /** The version from which a watch can resume, if the scope was ever listed to its end. */
  resumeVersion(scope: WatchScope): string | undefined;
  /** The last `position` pushed under this key, by this run or an earlier one. */
  position(key: string): Json | undefined;
};
