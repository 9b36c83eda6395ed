import { join } from 'node:path';
import { execa } from 'execa';
import { program } from '../../support/programs.js';

export type Buildah = Awaited<ReturnType<typeof buildahIn>>;

/** Buildah with its images and containers in `directory`, so that it touches none of the machine's. */
export async function buildahIn(directory: string) {
  const storage = join(directory, 'storage');
  const command = [await program('buildah'), `--root=${storage}`, `--runroot=${storage}-run`];
  const run = async (args: string[]) =>
    (await execa(command[0]!, [...command.slice(1), ...args])).stdout;

  /** `mounts` are for the RUN steps, and stay out of the image. Gives what the build prints. */
  const build = (tag: string, { context, dockerfile, target, args = {} }, mounts: string[]) =>
    run([
      'build',
      '--isolation=chroot',
      '--pull-never',
      '--layers',
      `--tag=${tag}`,
      `--file=${join(context, dockerfile)}`,
      ...(target ? [`--target=${target}`] : []),
      ...Object.entries<string>(args).map(([name, value]) => `--build-arg=${name}=${value}`),
      ...mounts.map((mount) => `--volume=${mount}`),
      context,
    ]);

  async function inspect(image: string) {
    const { OCIv1, Manifest } = JSON.parse(await run(['inspect', '--type=image', image]));
    const layers: { digest: string; size: number }[] = JSON.parse(Manifest).layers;
    return { config: OCIv1.config, layers };
  }

  /** Buildah leaves the storage's own folder mounted, which would keep it from being deleted. */
  async function close() {
    await run(['rm', '--all']);
    await execa('umount', [join(storage, 'overlay')], { reject: false });
  }

  return { command, run, build, inspect, close };
}
