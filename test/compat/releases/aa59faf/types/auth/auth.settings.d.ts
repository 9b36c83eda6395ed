declare const AuthSettings_base: import("../settings/define-settings.js").SettingsClass<{
    AUTH_MODE: "jwt" | "open";
    CORS_ORIGINS: string[];
    ALLOWED_HOSTS: string[];
    AUTH_JWKS_URL?: string | undefined;
    AUTH_SECRET?: string | undefined;
    AUTH_ISSUER?: string | undefined;
    AUTH_AUDIENCE?: string | undefined;
}>;
export declare class AuthSettings extends AuthSettings_base {
}
export {};
