import { z } from "zod";

export const Writer = z.object({
  name: z.string().nullable().describe("The field manager; null when unknown."),
  user: z.string().optional().describe("The authenticated user, from audit or admission."),
  as: z.string().optional().describe("The user whom `user` impersonated."),
  confidence: z.enum(["audited", "managed-fields", "inferred", "unknown"]),
  subresource: z.string().optional().describe("`status` or `scale`, where the write went through one."),
  basis: z.string().optional().describe("Why the writer is inferred or unknown, in a few words."),
});
export type Writer = z.infer<typeof Writer>;

export const UNKNOWN_WRITER: Writer = { name: null, confidence: "unknown" };

export function isSameWriter(a: Writer, b: Writer): boolean {
  if (a === b) return true;
  const isSameParty = a.name === b.name && a.user === b.user && a.as === b.as;
  return (
    isSameParty && a.confidence === b.confidence && a.subresource === b.subresource && a.basis === b.basis
  );
}

/** Whether this is the writer's field manager or its user. */
export function goesBy(writer: Writer, name: string): boolean {
  return writer.name === name || writer.user === name;
}
