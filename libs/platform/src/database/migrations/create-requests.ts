import type { MigrationInterface } from 'typeorm';

export class CreateRequests1799000010000 implements MigrationInterface {
  readonly name = 'CreateRequests1799000010000';

  async up(): Promise<void> {}

  async down(): Promise<void> {}
}
