import type { Delivery, Refusal } from "./routes";

export type FromListener =
  | { type: "listening"; url: string }
  | { type: "failed" | "warning" | "handshake"; message: string }
  | { type: "refusals"; refusals: (Refusal & { count: number })[] }
  | ({ type: "delivery"; id: number } & Delivery);

/** The answer to a delivery. */
export type ToListener = { id: number; taken: boolean };
