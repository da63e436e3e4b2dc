const START = "==== START logs for container ";
const END = "==== END logs for container ";
/** What older releases of kubectl print after a dump. */
const CLOSING = "Cluster info dumped to ";
const MARK = new RegExp(`^(?:${START}|${CLOSING})`, "m");

/**
 * Blanks the pods' logs that `kubectl cluster-info dump` prints between its lists. They may hold anything, objects and
 * audit events included. Line breaks stay, so that line numbers do. `onOther` is first shown all else.
 */
export async function* withoutPodLogs(
  pieces: AsyncIterable<string>,
  onOther?: (text: string) => void,
): AsyncGenerator<string> {
  let state: "outside" | "log" | "last-line" = "outside";
  /** The end of the text so far, where it may be the start of a mark. */
  let held = "";
  let isAtLineStart = true;
  for await (const piece of pieces) {
    let text = held + piece;
    held = "";
    while (text) {
      if (state === "outside") {
        const from: number = isAtLineStart ? 0 : text.indexOf("\n") + 1 || text.length;
        const mark = MARK.exec(text.slice(from));
        const lastLine = Math.max(from, text.lastIndexOf("\n") + 1);
        const mayBeMark = [START, CLOSING].some((one) => one.startsWith(text.slice(lastLine)));
        const end: number = mark ? from + mark.index : mayBeMark ? lastLine : text.length;
        if (end > 0) isAtLineStart = text[end - 1] === "\n";
        onOther?.(text.slice(0, end));
        yield text.slice(0, end);
        if (mark) state = mark[0] === START ? "log" : "last-line";
        [text, held] = mark ? [text.slice(end), ""] : ["", text.slice(end)];
      } else {
        // A log need not end with a line break, so its end mark may be anywhere in a line.
        const until = state === "log" ? END : "\n";
        const found = text.indexOf(until);
        const end = found >= 0 ? found : Math.max(0, text.length - until.length + 1);
        yield text.slice(0, end).replace(/[^\n]+/g, "");
        if (found >= 0) state = state === "log" ? "last-line" : "outside";
        [text, held] = found >= 0 ? [text.slice(end), ""] : ["", text.slice(end)];
      }
    }
  }
  if (state === "outside") yield held;
}
