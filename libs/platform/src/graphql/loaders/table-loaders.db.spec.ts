import {
  AfterLoad,
  ChildEntity,
  Column,
  DataSource,
  DefaultNamingStrategy,
  DeleteDateColumn,
  Entity,
  In,
  IsNull,
  JoinTable,
  ManyToMany,
  ManyToOne,
  MoreThan,
  OneToMany,
  PrimaryColumn,
  TableInheritance,
  ViewColumn,
  ViewEntity,
  VirtualColumn,
  type Relation,
} from 'typeorm';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { createTestDatabase } from '../../testing/test-database.js';
import { paginate } from '../pagination.js';
import { lastLoader, listLoader, rowLoader } from './table-loaders.js';

class Prefixed extends DefaultNamingStrategy {
  override columnName(property: string, custom: string, prefixes: string[]) {
    return `c_${super.columnName(property, custom, prefixes)}`;
  }
}

class Place {
  @Column('char', { length: 4 }) code!: string;
  @Column('int') rank!: number;
}

@Entity()
class Tag {
  @PrimaryColumn('text') name!: string;
}

@Entity({ schema: 'blog' })
class Post {
  @PrimaryColumn('int') id!: number;
  @OneToMany(() => Remark, (remark) => remark.post) remarks!: Remark[];
  @ManyToMany(() => Tag, { eager: true }) @JoinTable() tags!: Tag[];
  @AfterLoad() sort() {
    this.tags.sort((a, b) => a.name.localeCompare(b.name));
  }
}

const transformer = { to: (id: string) => `stored:${id}`, from: (id: string) => id.slice(7) };

@Entity({ schema: 'blog' })
@TableInheritance({ column: { type: 'text', name: 'kind' } })
class Remark {
  @PrimaryColumn('int') id!: number;
  @ManyToOne(() => Post) post!: Relation<Post>;
  @Column('text', { transformer }) author!: string;
  @Column('text', { select: false }) secret!: string;
  @Column('citext') email!: string;
  @Column('enum', { enum: ['odd', 'even'] }) parity!: string;
  @Column(() => Place) place!: Place;
  @DeleteDateColumn() deletedAt?: Date;
}

@ChildEntity()
class Question extends Remark {}

@ViewEntity({ expression: 'SELECT unnest(ARRAY[1, 1, 2, 3]) AS c_n' })
class Repeats {
  @ViewColumn() n!: number;
}

@ViewEntity({ expression: 'SELECT unnest(ARRAY[2, NULL, 1, 3]) AS c_n, 0 AS c_zero' })
class Gaps {
  @ViewColumn() zero!: number;
  @ViewColumn() n!: number;
}

@Entity({ schema: 'blog' })
class Parcel {
  @PrimaryColumn('bigint') id!: string;
  @PrimaryColumn('int') part!: number;
  @Column('text', { nullable: true }) colour!: string | null;
  @Column('int', { nullable: true }) kg!: number | null;
  @Column('uuid') batch!: string;
  @Column('citext') town!: string;
  @Column('timestamptz') at!: Date;
  @VirtualColumn('int', { query: (alias) => `SELECT -${alias}.c_part` }) negated!: number;
  @ManyToOne(() => Post, { eager: true }) post!: Relation<Post>;
}

const BATCH = 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11';
const TOWNS = ['ΟΔΟΣ', 'İzmir', 'Évry', 'null'];

const database = await createTestDatabase();
const source = new DataSource({
  type: 'postgres',
  url: database.url,
  entities: [Tag, Post, Remark, Question, Repeats, Gaps, Parcel],
  namingStrategy: new Prefixed(),
});
const db = source.manager;

beforeAll(async () => {
  await source.initialize();
  await source.query('CREATE SCHEMA blog');
  await source.synchronize();
  const tags = await db.save(Tag, [{ name: 'a' }, { name: 'b' }]);
  await db.save(Post, [
    { id: 1, tags },
    { id: 2, tags: [] },
  ]);
  for (const id of [1, 2, 3, 4, 5, 6]) {
    const n = id % 2 ? 1 : 2;
    const kind = id < 3 ? Question : Remark;
    await db.save(
      db.create(kind, {
        id,
        post: { id: n },
        author: `author${n}`,
        secret: `secret${n}`,
        email: `User${n}@example.com`,
        parity: n === 1 ? 'odd' : 'even',
        place: { code: `p${n}`, rank: id },
      }),
    );
  }
  await db.softDelete(Remark, 5);
  for (let part = 0; part < 12; part++) {
    await db.insert(Parcel, {
      id: String(2n ** 53n + BigInt(part % 5)),
      part,
      colour: [null, 'red', 'blue'][part % 3],
      kg: [1, null, null, 2][part % 4],
      batch: BATCH,
      town: TOWNS[part % 4],
      at: () => `timestamptz '2026-01-01' + interval '${part % 4} microseconds'`,
      post: part % 4 ? { id: 1 + (part % 2) } : undefined,
    });
  }
});

afterAll(async () => {
  await source.destroy();
  await database.drop();
});

const idsOf = async (loader, keys: unknown[], args?: object) =>
  (await Promise.all(keys.map((key) => loader.load(db, key, args)))).map((rows) =>
    rows.map(({ id }) => id),
  );

it.each([
  ['post', [1, '2', 'none']],
  ['author', ['author1', 'author2', 'stored:author1']],
  ['secret', ['secret1', 'secret2', 'none']],
  ['email', ['USER1@example.com', 'user2@example.com', 'none']],
  ['parity', ['odd', 'even', 'none']],
  ['place.code', ['p1', 'p2 ', 'none']],
] as const)('loads by %s, and counts no soft-deleted row', async (key, keys) => {
  const order = { orderBy: 'place.rank' } as const;

  expect(await idsOf(listLoader(Remark, key, order), [...keys])).toEqual([[1, 3], [2, 4, 6], []]);
  expect(await idsOf(lastLoader(Remark, key, order), [...keys], { last: 2 })).toEqual([
    [1, 3],
    [4, 6],
    [],
  ]);
});

it('gives a row as find does', async () => {
  const [remark, post] = [rowLoader(Remark, 'id'), rowLoader(Post, 'id')];
  const lastPost = lastLoader(Post, 'id', { orderBy: 'id' });
  const posts = await db.find(Post, { order: { id: 'ASC' } });

  expect(await remark.load(db, 1)).toStrictEqual(await db.findOneBy(Remark, { id: 1 }));
  expect(await Promise.all([post.load(db, 1), post.load(db, 2)])).toEqual(posts);
  expect((await Promise.all([lastPost.load(db, 1), lastPost.load(db, 2)])).flat()).toEqual(posts);
});

it("counts only a child entity's own rows", async () => {
  expect(await idsOf(lastLoader(Question, 'post', { orderBy: 'id' }), [1, 2])).toEqual([[1], [2]]);
});

it('keeps keys apart in a view whose rows repeat', async () => {
  const loader = rowLoader(Repeats, 'n');

  expect(await Promise.all([1, 2, 3].map((n) => loader.load(db, n)))).toEqual([
    { n: 1 },
    { n: 2 },
    { n: 3 },
  ]);
});

it('refuses the side of a relation that has no column', async () => {
  await expect(rowLoader(Post, 'remarks').load(db, 1)).rejects.toThrow(
    'Post.remarks is not a column',
  );
});

it.each([
  ['batch', [BATCH.replaceAll('-', ''), `{${BATCH.toUpperCase()}}`]],
  ['part', ['+1', ' 2 ', '003']],
  ['town', [...TOWNS, 'οδοσ', 'éVRY', 'ÉVRY', 'NULL']],
  ['negated', [-1, -2]],
] as const)('matches the keys of %s that find matches', async (key, keys) => {
  const rowsOf = (loader) => Promise.all(keys.map((it) => loader.load(db, it, { last: 20 })));
  const order = { part: 'DESC' } as const;
  const found = await Promise.all(
    keys.map((it) => db.find(Parcel, { where: { [key]: it }, order })),
  );

  expect(await rowsOf(listLoader(Parcel, key, { orderBy: 'negated' }))).toEqual(found);
  expect(await rowsOf(lastLoader(Parcel, key, { orderBy: 'negated' }))).toEqual(found);
});

it('takes a missing key for no key, and not for its name', async () => {
  expect(await rowLoader(Parcel, 'town').load(db, null as never)).toBeNull();
  expect(await rowLoader(Remark, 'author').load(db, undefined as never)).toBeNull();
});

async function allPages(entity, listing, first: number) {
  const rows: unknown[] = [];
  for (let after: string | null = null; ;) {
    const { nodes, pageInfo } = await paginate(db, entity, { first, after }, listing);
    rows.push(...nodes);
    if (!pageInfo.hasNextPage) return rows;
    expect(nodes).toHaveLength(first);
    after = pageInfo.endCursor;
  }
}

it.each([
  ['an eager list', Post, {}, ['id']],
  ['a list in where', Post, { remarks: { id: MoreThan(0) } }, ['id']],
  ['eager relations, a virtual column and afterLoad', Parcel, {}, ['id', 'part']],
  ['a relation in where', Parcel, { post: { tags: { name: 'a' } } }, ['id', 'part']],
  ['alternatives', Parcel, [{ colour: IsNull() }, { kg: In([1, 2]) }], ['id', 'part']],
  ['ties within a millisecond', Parcel, {}, ['at']],
  ['nulls', Parcel, {}, ['colour', 'kg']],
  ['nulls after the first column', Parcel, {}, ['town', 'colour']],
  ['a virtual column in where', Parcel, { negated: MoreThan(-9) }, ['part']],
  ['a transformer', Remark, { author: 'author1' }, ['author']],
  ['an embedded entity and soft deletes', Remark, { place: { rank: MoreThan(1) } }, ['parity']],
  ['a child entity', Question, {}, ['id']],
  ['a view with a null', Gaps, {}, ['n']],
] as const)('pages hold the rows of find, with %s', async (_, entity, where, orderBy) => {
  const keys = source.getMetadata(entity).primaryColumns.map((it) => it.propertyName);
  for (const direction of ['ASC', 'DESC']) {
    const order = Object.fromEntries([...orderBy, ...keys].map((it) => [it, direction]));
    const found = await db.find<any>(entity, { where, order } as object);
    expect(found.length).toBeGreaterThan(1);
    for (const first of [1, 5]) {
      expect(await allPages(entity, { where, orderBy, direction }, first)).toStrictEqual(found);
    }
  }
});

it.each([{ colour: undefined }, { colour: null }, { post: { id: undefined } }, { color: 'red' }])(
  'a page refuses %o as find does',
  async (where: object) => {
    const refusal = await db.find(Parcel, { where }).catch((error) => error);
    await expect(allPages(Parcel, { where, orderBy: ['id'] }, 5)).rejects.toThrow(refusal.message);
  },
);

it('a page of a view, which has no key, refuses to end within a tie', async () => {
  await expect(allPages(Repeats, { orderBy: ['n'] }, 1)).rejects.toThrow('the same n');
  expect(await paginate(db, Repeats, { first: 2 }, { orderBy: ['n'] })).toMatchObject({
    nodes: [{ n: 1 }],
    pageInfo: { hasNextPage: true },
  });
});
