/** An index from a key to many values, which forgets a key with its last value. A value cannot itself be a Set. */
export class MultiMap<Value extends NonNullable<unknown>> {
  /** Most keys have one value, and a Set for it would take 150 bytes. */
  private readonly groups = new Map<string, Value | Set<Value>>();

  get(key: string): Value[] {
    const group = this.groups.get(key);
    if (group === undefined) return [];
    return group instanceof Set ? [...group] : [group];
  }

  has(key: string): boolean {
    return this.groups.has(key);
  }

  keys(): string[] {
    return [...this.groups.keys()];
  }

  all(): Value[] {
    return this.keys().flatMap((key) => this.get(key));
  }

  add(key: string, value: Value): void {
    const group = this.groups.get(key) ?? value;
    if (group instanceof Set) group.add(value);
    else this.groups.set(key, group === value ? value : new Set([group, value]));
  }

  delete(key: string, value: Value): void {
    const group = this.groups.get(key);
    const isEmptied = group instanceof Set ? group.delete(value) && group.size === 0 : group === value;
    if (isEmptied) this.groups.delete(key);
  }
}
