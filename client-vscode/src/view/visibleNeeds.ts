/** Whether some view on screen already shows what a plan needs. */
export class VisibleNeeds {
  private readonly views: ((file: string) => boolean)[] = [];

  add(shows: (file: string) => boolean): void {
    this.views.push(shows);
  }

  areShownFor(file: string): boolean {
    return this.views.some((shows) => shows(file));
  }
}
