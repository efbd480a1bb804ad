export const POSTGRES_PORT = 55432;
export const REDIS_PORT = 56379;
