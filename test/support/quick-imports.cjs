// Node 20 reads each ES module in four trips to its thread pool, which is a quarter of the CPU time
// that loading Nest takes. The tests start hundreds of processes, so these read modules in one go.
const fs = require('node:fs');

const { readFile } = fs.promises;
const isModule = (path) => path instanceof URL && /\.(m?js|ts)$/.test(path.pathname);

fs.promises.readFile = async (path, options) =>
  isModule(path) && !options ? fs.readFileSync(path) : readFile(path, options);
