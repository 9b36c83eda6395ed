// Makes `nest build` and `nest start` bundle an app as `npm run build` does.
export { nestBundle as default } from '@app/cli/rspack';
