import {
  ChildEntity,
  Column,
  DataSource,
  DefaultNamingStrategy,
  DeleteDateColumn,
  Entity,
  JoinTable,
  ManyToMany,
  ManyToOne,
  OneToMany,
  PrimaryColumn,
  TableInheritance,
  ViewColumn,
  ViewEntity,
  type Relation,
} from 'typeorm';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { createTestDatabase } from '../../testing/test-database.js';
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

const database = await createTestDatabase();
const source = new DataSource({
  type: 'postgres',
  url: database.url,
  entities: [Tag, Post, Remark, Question, Repeats],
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
