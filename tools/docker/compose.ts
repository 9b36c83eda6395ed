import { execa } from 'execa';

export const COMPOSE_FILE = 'docker/compose.yaml';

/** The client alone is not enough, and is often there with no engine behind it. */
export async function hasDockerEngine(): Promise<boolean> {
  const checks = [['info'], ['compose', 'version']].map((args) =>
    execa('docker', args, { reject: false, timeout: 20_000 }),
  );
  return (await Promise.all(checks)).every((result) => !result.failed);
}
