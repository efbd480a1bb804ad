import { integer, text } from 'drizzle-orm/sqlite-core';

export const json = <Value>() => text({ mode: 'json' }).$type<Value>();

export const flag = () => integer({ mode: 'boolean' }).notNull();
