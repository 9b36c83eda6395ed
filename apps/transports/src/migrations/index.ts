import { CreateTables1798200000000 } from './1798200000000-create-tables.js';
import { AddSilent1798480000000 } from './1798480000000-add-silent.js';

export const migrations = [CreateTables1798200000000, AddSilent1798480000000];
