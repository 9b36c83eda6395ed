// oxlint-disable import/no-default-export -- graphql-codegen reads the default export.
import type { CodegenConfig } from '@graphql-codegen/cli';

const config: CodegenConfig = {
  schema: 'api.graphql',
  documents: ['src/**/*.{ts,tsx}'],
  generates: {
    'src/gql/': {
      preset: 'client',
      config: { scalars: { DateTime: 'string' }, strictScalars: true, useTypeImports: true },
    },
  },
};
export default config;
