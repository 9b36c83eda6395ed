// The lines that the user adds, since `waybill init` edits no source file.

/** @returns {string} */
export function nextSteps({ manifest, installer }, peers) {
  const hasTypeOrm = !peers.some(({ name }) => name === '@nestjs/typeorm');
  const fromTypeOrm = hasTypeOrm ? 'getDataSourceToken' : 'getDataSourceToken, TypeOrmModule';
  const typeOrm = `TypeOrmModule.forRoot({ type: 'postgres', url: process.env.DATABASE_URL, autoLoadEntities: true }),\n  `;
  const settings = hasTypeOrm ? 'KAFKA_BROKERS' : 'DATABASE_URL and KAFKA_BROKERS';
  const first =
    installer === 'npm'
      ? ''
      : `This project uses ${installer}, so run \`${installer} install\` now.\n\n`;
  const help =
    installer === 'npm' ? 'npm run waybill -- --help' : `${installer} run waybill --help`;

  return `${first}In your root module:

  import { ServiceModule } from '@app/platform/service';
  import { ${fromTypeOrm} } from '@nestjs/typeorm';

  // among its imports
  ${hasTypeOrm ? '' : typeOrm}ServiceModule.forRoot({ name: '${serviceName(manifest.name)}', dataSource: getDataSourceToken() }),

In main.ts:

  import { attachService } from '@app/platform/service';

  // before app.listen
  await attachService(app);
  app.enableShutdownHooks();

Set ${settings}, and commit vendor/ with the rest. The next steps are in
node_modules/@app/cli/docs/existing-app.md, and \`${help}\` lists the commands.`;
}

function serviceName(packageName = '') {
  const words =
    packageName
      .replace(/^@.*\//, '')
      .toLowerCase()
      .match(/[a-z0-9]+/g) ?? [];
  return words.join('-').replace(/^[^a-z]+/, '') || 'app';
}
