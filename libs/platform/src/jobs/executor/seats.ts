/**
 * Counts the groups that one lane has in memory, by tenant. A tenant alone may have all the seats.
 * One that comes later is owed some, which those that have more than their share then give up.
 */
export class Seats {
  taken = 0;

  private readonly byTenant = new Map<string, number>();

  constructor(public capacity: number) {}

  take(tenant: string): void {
    this.taken++;
    this.byTenant.set(tenant, (this.byTenant.get(tenant) ?? 0) + 1);
  }

  leave(tenant: string): void {
    this.taken--;
    const left = (this.byTenant.get(tenant) ?? 1) - 1;
    if (left > 0) this.byTenant.set(tenant, left);
    else this.byTenant.delete(tenant);
  }

  /** How far a tenant is below half of its share. Half, so that seats do not go back and forth. */
  owedTo(tenant: string): number {
    const own = this.byTenant.get(tenant) ?? 0;
    return Math.floor(this.capacity / 2 / (this.byTenant.size + Number(own === 0))) - own;
  }

  /** The tenants that have more than their share, each with how many more. */
  *surpluses(): Generator<[tenant: string, seats: number]> {
    const share = Math.ceil(this.capacity / this.byTenant.size);
    for (const [tenant, own] of this.byTenant) if (own > share) yield [tenant, own - share];
  }
}
