import { CreateTables1798200000000 } from './1798200000000-create-tables.js';
import { AddQuietChecks1798480000000 } from './1798480000000-add-quiet-checks.js';

export const migrations = [CreateTables1798200000000, AddQuietChecks1798480000000];
