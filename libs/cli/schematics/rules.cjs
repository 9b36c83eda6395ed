// Lets `nest generate` run Waybill's generators. Nest loads a schematic with require().
const { of } = require('rxjs');

function rule(generator, name, service) {
  return async (tree, { logger }) => {
    const { plan } = await import('../dist/esm/generate/generators.js');
    const { changes, next } = await plan(generator, String(name ?? ''), { service });
    for (const { path, before, after } of await changes.list()) {
      if (before === undefined) tree.create(path, after);
      else tree.overwrite(path, after);
    }
    logger.info(next);
  };
}

/** Nest passes the answer to "Which project?" only as a folder: apps/<project>/src. */
const chosen = ({ project, sourceRoot }) => project ?? sourceRoot?.split('/')[1];

/** Inside a project, "service" keeps Nest's own meaning: an injectable class. */
const provider = (options) => (tree, context) =>
  context.engine
    .createCollection('@nestjs/schematics')
    .createSchematic('service')
    .call(options, of(tree), context);

exports.service = (options) =>
  options.project ? provider(options) : rule('service', options.name);
exports.topic = (options) => rule('topic', options.name, options.project);
exports.handler = (options) => rule('handler', options.name, chosen(options));
exports.job = (options) => rule('job', options.name, chosen(options));
exports.process = (options) => rule('process', options.name, chosen(options));
exports.entity = (options) => rule('entity', options.name, chosen(options));
// Nest's own would install two webpack plugins, and write files that fail the format check.
exports.library = (options) => rule('library', options.name);
