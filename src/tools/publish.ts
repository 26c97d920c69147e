import * as z from "zod/mini";
import { noFacts } from "../analysis/facts.js";
import { described, SUCCESS, type Tool } from "./tool.js";

const RANGE = "must be from 1 to 65535";

const schema = z.strictObject({
  port: described(
    z.int().check(z.gte(1, RANGE), z.lte(65535, RANGE)),
    "The port that a server in the sandbox listens on.",
  ),
});

export const publish: Tool<z.output<typeof schema>> = {
  name: "Publish",
  description: "Lets the user reach a server in the sandbox from the host's loopback, until the session ends.",
  schema,
  analyze: noFacts,
  async run({ port }, context) {
    context.print(`Port ${port} is published at 127.0.0.1:${await context.sandbox((bench) => bench.publish(port))}`);
    return SUCCESS;
  },
};
