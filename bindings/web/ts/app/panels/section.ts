// What the panel and its sections know of each other.

export interface Section {
  onShow?(): void | Promise<void>;
  onHide?(): void;
}

export interface Panels {
  show(id: string): void;
  /** Shows the section with this id, or closes the panel if it shows that already. */
  toggle(id: string): void;
  close(): void;
  /** Closes the panel on a phone, where it takes half of the screen. */
  closeIfInTheWay(): void;
}
