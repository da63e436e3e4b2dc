import { isList } from "@/lib/kube/read-objects";
import { ExportMark } from "@/lib/model/export";
import type { Observation, Sink } from "@/lib/model/observation";
import { KubechurnError } from "@/lib/util/errors";
import { filesInFolder } from "@/lib/util/files/folders";
import { nameOfFile } from "@/lib/util/files/open-text";
import { type FileDocument, readDocuments } from "@/lib/util/files/read-documents";
import { ReadReport } from "@/lib/util/files/read-report";
import { toTimestamp } from "@/lib/util/time";
import { count } from "@/lib/util/words";
import { AuditReader, isAuditDocument } from "./audit/import";
import { CaptureReader } from "./capture/capture";
import { Dump } from "./capture/dump";
import { captureEntries } from "./capture/entries";
import { replay } from "./replay";

/** Exports mix other logs in, so a file may take a while to show what it is. */
const MAX_PEEKED = 50_000;

export type FilesRead = {
  report: ReadReport;
  held: Set<FileKind>;
  /** False where captures or dumps were read, and none had managedFields. */
  hasWriters: boolean;
};

/** An `empty` file holds only lists without items. */
type FileKind = "audit" | "timed" | "untimed" | "empty";
type RecognisedFile = { file: string; kind: FileKind; documents: AsyncIterable<FileDocument> };

/**
 * Reads audit logs, watch captures and dumps, from files or folders, telling each file's kind by its content.
 * All that has times goes to one sink in time order. The rest cannot share that clock, and needs a sink of its own.
 * Without one, it must be a dump of one moment, and be all that is read.
 */
export async function readFiles(paths: string[], timed: Sink, untimed?: Sink): Promise<FilesRead> {
  const report = new ReadReport();
  const audit = new AuditReader(report);
  const [captures, dumps] = [new CaptureReader(report), new CaptureReader(report)];
  const streams: AsyncIterator<Observation>[] = [];
  const held = new Set<FileKind>();
  const dump = new Dump();
  for await (const { file, kind, documents } of recogniseAll(paths, report, !untimed)) {
    held.add(kind);
    if (kind === "audit") await audit.read(file, documents);
    else if (kind === "timed") streams.push(captures.timed(file, documents));
    else if (untimed) for await (const seen of dumps.untimed(file, documents)) await untimed.push(seen);
    else for await (const seen of dumps.untimed(file, documents)) if (!dump.add(seen)) throw lacksTimes(file);
    if (dump.size > 0 && (held.has("audit") || held.has("timed"))) {
      const advice = "import it by itself, or run kubechurn analyze on them all";
      throw new KubechurnError(
        "bad-input",
        `A dump has no times, so it cannot be merged with audit logs or timed captures: ${advice}`,
      );
    }
  }
  if (!untimed && !held.has("audit") && !held.has("timed")) await listDump(dump, timed);
  const audited = held.has("audit") ? [audit.observations((group, kind) => captures.holds(group, kind))] : [];
  const time = await replay([...audited, ...streams], timed);
  if (streams.length > 0) {
    const message = `Read ${count(streams.length, "timed capture")}. Kinds that it does not hold are not shown.`;
    await timed.push({ type: "source", time, source: { name: "watch", enabled: true, message } });
  }
  const onlyAudit = !held.has("timed") && !held.has("untimed");
  return { report, held, hasWriters: onlyAudit || captures.hasWriters || dumps.hasWriters };
}

async function listDump(dump: Dump, sink: Sink): Promise<void> {
  const { time, size } = dump;
  for (const observation of dump.observations(time)) await sink.push(observation);
  const message = `Read a dump of ${count(size, "object")}, as of ${toTimestamp(time)}${size > 0 ? ", the latest time in it" : ""}. Kinds that it does not hold are not shown.`;
  await sink.push({ type: "source", time, source: { name: "watch", enabled: true, message } });
}

function lacksTimes(file: string): KubechurnError {
  const advice = 'give each line of a capture a "time", or run kubechurn analyze on it';
  return new KubechurnError(
    "bad-input",
    `${nameOfFile(file)} holds changes to objects, but no times: ${advice}`,
  );
}

/** A file that was named must be readable. Other files in a folder are passed over, and reported. */
async function* recogniseAll(
  paths: string[],
  report: ReadReport,
  keepsDumps: boolean,
): AsyncGenerator<RecognisedFile> {
  for (const path of paths) {
    const files = await filesInFolder(path);
    if (!files) {
      const recognised = await recognise(path, keepsDumps);
      if (!recognised) throw nothingIn(nameOfFile(path));
      yield recognised;
      continue;
    }
    let found = false;
    for (const file of files) {
      const recognised = await recognise(file, keepsDumps).catch((error) => {
        if (!(error instanceof KubechurnError)) throw error;
        report.skip(file, 1, error.message);
      });
      found ||= recognised !== undefined;
      if (recognised) yield recognised;
    }
    if (!found) throw nothingIn(`The folder ${path}`);
  }
}

/**
 * Reads until a document shows the file's kind, and returns all documents: standard input cannot be read twice.
 * Undefined for a file without any, such as a pod's log in a dump.
 */
async function recognise(file: string, keepsDumps: boolean): Promise<RecognisedFile | undefined> {
  let isKeeping = true;
  const rest = readDocuments(file, { isKeeping: () => isKeeping });
  const peeked: FileDocument[] = [];
  async function* documents() {
    yield* peeked.splice(0);
    yield* rest;
  }
  function found(kind: FileKind): RecognisedFile {
    isKeeping = keepsDumps && kind === "untimed";
    return { file, kind, documents: documents() };
  }
  let [firstProblem, problems] = ["", 0];
  for (let next = await rest.next(); !next.done; next = await rest.next()) {
    peeked.push(next.value);
    if ("value" in next.value && peeked.length === 1 && ExportMark.safeParse(next.value.value).success) {
      const advice = "open it by itself, with kubechurn serve --import FILE";
      throw new KubechurnError("bad-input", `${nameOfFile(file)} is an export of kubechurn's: ${advice}`);
    }
    if (isAuditDocument(next.value)) return found("audit");
    for (const entry of captureEntries(next.value)) {
      if ("problem" in entry) firstProblem ||= `; line ${next.value.line}: ${entry.problem}`;
      else if (entry.time !== undefined) return found("timed");
      else if (entry.object) return found("untimed");
      if ("problem" in entry && ++problems >= MAX_PEEKED) break;
    }
    if (Math.max(peeked.length, problems) >= MAX_PEEKED) break;
  }
  if (peeked.length === 0) return undefined;
  if (peeked.every((document) => "value" in document && isList(document.value)) && !firstProblem)
    return found("empty");
  await rest.return(undefined);
  throw nothingIn(nameOfFile(file), firstProblem);
}

function nothingIn(name: string, problem = ""): KubechurnError {
  const expected = "expected an audit log, or the output of kubectl get with -o json or -o yaml";
  return new KubechurnError(
    "bad-input",
    `${name} holds no audit events and no Kubernetes objects: ${expected}${problem}`,
  );
}
