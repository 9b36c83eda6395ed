export interface GeneratorOptions {
  /** The service that the new code goes into, or that publishes the new topic. */
  service?: string;
  /** A service without the example. */
  bare?: boolean;
}
