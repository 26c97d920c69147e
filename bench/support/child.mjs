// The process of one benchmark. It sends run.mjs the rows, or the error.
const [name, options] = process.argv.slice(2);

function answer(message) {
  process.send(message, () => process.exit());
}

process.once("disconnect", () => process.exit(2));
try {
  const { default: bench } = await import(`../${name}.mjs`);
  const rows = await bench(JSON.parse(options));
  const empty = rows.find(({ ours, theirs = 0 }) => !Number.isFinite(ours) || !Number.isFinite(theirs));
  if (empty) throw new Error(`"${empty.work}" has no figure`);
  answer({ rows });
} catch (error) {
  console.error(error);
  answer({ error: String(error.message).slice(0, 1000) });
}
