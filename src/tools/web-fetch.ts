import * as z from "zod/mini";
import { analyzeUrl } from "../analysis/analyze.js";
import { RunnerError } from "../sandbox/link.js";
import { described, type Tool } from "./tool.js";

const MAX_BYTES = 10 * 2 ** 20;

const isWebUrl = (url: string): boolean => /^https?:\/\//i.test(url) && URL.canParse(url);

const schema = z.strictObject({
  url: described(z.string().check(z.refine(isWebUrl, "must be an http or https URL")), "The address to get."),
  prompt: z.optional(described(z.string(), "What is wanted from the page. It is recorded, and changes nothing.")),
});

export const webFetch: Tool<z.output<typeof schema>> = {
  name: "WebFetch",
  description: "Gets a URL and gives its text. The policy judges every redirect.",
  schema,
  analyze: ({ url }, where) => analyzeUrl(new URL(url).href, where),
  async run({ url }, context) {
    const page = await context.fetch(url, MAX_BYTES).catch((error: Error) => {
      throw new RunnerError(error.message);
    });
    if (page.body.subarray(0, 8192).includes(0))
      throw new RunnerError(`${page.url} is not text (${page.contentType}); download it with a command`);
    context.print(page.body);
    if (page.url !== new URL(url).href) context.note(`this is ${page.url}`);
    if (page.truncated) context.note("the page is cut at 10 MiB");
    if (page.status >= 400) context.note(`the server answered with status ${page.status}`);
    return { isError: page.status >= 400 };
  },
};
