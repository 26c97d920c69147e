import type { ProgramEntries } from "../entry.js";

export const NETWORK: ProgramEntries = {
  curl: {
    options: {
      write: "-o --output",
      data: "-d --data, --data-binary, -F --form",
      text: "-H --header, -X --request",
      url: "--url",
    },
    operands: "url...",
  },
};
