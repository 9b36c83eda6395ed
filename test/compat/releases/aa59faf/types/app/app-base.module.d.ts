import { type DynamicModule } from '@nestjs/common';
export declare class AppBaseModule {
    static forRoot({ name }: {
        name: string;
    }): DynamicModule;
}
