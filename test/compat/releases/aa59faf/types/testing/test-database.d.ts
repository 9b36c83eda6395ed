export interface TestDatabase {
    url: string;
    drop: () => Promise<void>;
}
export declare function createTestDatabase(server?: string | undefined): Promise<TestDatabase>;
