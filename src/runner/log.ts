type Write = (message: string, fields?: Record<string, unknown>) => void;

export interface Log {
  info: Write;
  warn: Write;
  error: Write;
}
