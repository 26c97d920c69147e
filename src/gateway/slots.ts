/** Lets a number of calls run at once, and the others in the order that they came. */
export interface Slots {
  take(limit: number): Promise<void> | undefined;
  release(): void;
}

export function createSlots(): Slots {
  const waiting: (() => void)[] = [];
  let taken = 0;
  return {
    take(limit) {
      if (taken >= limit) return new Promise((resolve) => waiting.push(resolve));
      taken++;
      return undefined;
    },
    release() {
      const next = waiting.shift();
      if (next) next();
      else taken--;
    },
  };
}
