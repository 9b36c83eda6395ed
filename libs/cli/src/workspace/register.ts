// Lets Node import a workspace's TypeScript, with its aliases and decorator metadata.
import '@oxc-node/core/register';
