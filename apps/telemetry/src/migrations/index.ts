import { CreateTables1798200000000 } from './1798200000000-create-tables.js';

export const migrations = [CreateTables1798200000000];
