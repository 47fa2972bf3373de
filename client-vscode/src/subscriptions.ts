/** The plans whose tasks some view draws. The server reports these even while they are closed. */
export class PlanSubscriptions {
  private readonly viewers = new Map<string, Set<string>>();

  constructor(private readonly onChange: () => void) {}

  get files(): string[] {
    return [...this.viewers.keys()];
  }

  add(file: string, viewer: string): void {
    const known = this.viewers.get(file);
    this.viewers.set(file, (known ?? new Set<string>()).add(viewer));
    if (!known) this.onChange();
  }

  remove(file: string, viewer: string): void {
    const known = this.viewers.get(file);
    if (!known?.delete(viewer) || known.size > 0) return;
    this.viewers.delete(file);
    this.onChange();
  }
}
