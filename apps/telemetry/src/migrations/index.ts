import { CreateTables1798200000000 } from './1798200000000-create-tables.js';
import { AddDueAt1798600000000 } from './1798600000000-add-due-at.js';

export const migrations = [CreateTables1798200000000, AddDueAt1798600000000];
