// The other end of `withProcess`. It ends when its parent lets go of it, however that happens.
const [file, settings] = process.argv.slice(2);
const ready = import(`./${file}`).then((module) => module.default(JSON.parse(settings)));

function answer(work) {
  ready.then(work).then(
    (value) => process.send({ value }),
    (error) => process.send({ error: String(error.message) }),
  );
}

process.on("message", ([method, ...args]) => answer((methods) => methods[method](...args)));
process.once("disconnect", () => ready.then((methods) => methods.close?.()).finally(() => process.exit()));
answer(() => undefined);
