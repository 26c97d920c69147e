import type { Sources } from "./sources.js";

/** A change to a file's text. It must move no line. */
export interface Edit {
  file: string;
  row: number;
  col: number;
  /** Is given the text from this place up to the next edit. */
  rewrite(text: string): string;
}

function editedText(text: string, edits: Edit[]): string {
  const byPlace = new Map(edits.map((edit) => [`${edit.row}:${edit.col}`, edit]));
  let [at, row, col] = [0, 1, 1];
  const places = [...byPlace.values()]
    .sort((a, b) => a.row - b.row || a.col - b.col)
    .map((edit) => {
      while (at < text.length && (row < edit.row || col < edit.col)) {
        [row, col] = text[at] === "\n" ? [row + 1, 1] : [row, col + 1];
        at += (text.codePointAt(at) ?? 0) > 0xffff ? 2 : 1;
      }
      return { start: at, rewrite: edit.rewrite };
    });
  const pieces = places.map(({ start, rewrite }, index) => rewrite(text.slice(start, places[index + 1]?.start)));
  return text.slice(0, places[0]?.start) + pieces.join("");
}

/** Of several edits at one place, the last is made. */
export function edited(sources: Sources, edits: Edit[]): Sources {
  const byFile = new Map(Object.keys(sources).map((file): [string, Edit[]] => [file, []]));
  for (const edit of edits) byFile.get(edit.file)?.push(edit);
  return Object.fromEntries(Array.from(byFile, ([file, own]) => [file, editedText(sources[file] ?? "", own)]));
}
