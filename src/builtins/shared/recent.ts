/** A map that forgets the least recently written key once it is full. */
export class Recent<Value> extends Map<string, Value> {
  readonly #limit: number;

  constructor(limit: number) {
    super();
    this.#limit = limit;
  }

  override set(key: string, value: Value): this {
    this.delete(key);
    if (this.size >= this.#limit) this.delete(this.keys().next().value as string);
    return super.set(key, value);
  }
}
