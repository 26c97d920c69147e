import * as z from "zod/mini";
import { analyzePath } from "../analysis/analyze.js";
import { RunnerError } from "../sandbox/link.js";
import { onFile } from "./files.js";
import { count, pathOf, plainText, SUCCESS, type Tool } from "./tool.js";

const CHUNK_BYTES = 256 * 1024;
/** Below the cap on a result, so that a page is never cut in its middle. */
const PAGE_BYTES = 200 * 1024;
const LINE_FEED = 10;

const schema = z.strictObject({
  file_path: plainText("The file, absolute or relative to the working directory."),
  offset: count("The first line to give, counted from 1.", 0),
  limit: count("The most lines to give."),
});

export const read: Tool<z.output<typeof schema>> = {
  name: "Read",
  description: "Gives the text of a file, or a range of its lines. A long file is given a page at a time.",
  schema,
  analyze: ({ file_path }, where) => analyzePath(file_path, ["read"], where),
  run({ file_path, offset, limit = Number.POSITIVE_INFINITY }, context) {
    const path = pathOf(context, file_path);
    const first = offset || 1;
    return onFile(context, "read", path, async (bench) => {
      const mark = { ...context.bookmark };
      const goesOn =
        mark.path === path && mark.line <= first && (await bench.read(path, 0, 0)).version === mark.version;
      let [position, line, given] = goesOn ? [mark.position, mark.line, 0] : [0, 1, 0];
      for (let done = false; !done; ) {
        context.signal.throwIfAborted();
        const { bytes, size, version } = await bench.read(path, position, CHUNK_BYTES);
        if (position === 0 && bytes.subarray(0, 8192).includes(0))
          throw new RunnerError(`it is not UTF-8 text (${size} bytes); use a program that knows its format`);
        let [from, to] = [0, 0];
        while (to < bytes.length && !done) {
          const end = bytes.indexOf(LINE_FEED, to) + 1;
          to = end || bytes.length;
          if (line < first) from = to;
          if (end) done = ++line - first >= limit || given + to - from >= PAGE_BYTES;
        }
        await context.print(bytes.subarray(from, to));
        given += to - from;
        position += to;
        if (done && size > 0) Object.assign(context.bookmark, { path, version, line, position });
        if (done && position < size && line - first < limit)
          context.note(`the file goes on; read on with offset ${line}`);
        done ||= bytes.length === 0 || (size > 0 && position >= size);
      }
      if (given === 0 && first > 1) context.note(`the file has no line ${first}`);
      return SUCCESS;
    });
  },
};
