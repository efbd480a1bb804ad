import { defineConfig } from 'vite';

export default defineConfig({
  logLevel: 'warn',
  build: {
    outDir: '../../dist/dashboard',
    emptyOutDir: true,
    // One small stylesheet keeps the cascade in the same order on every page.
    cssCodeSplit: false,
    // Libraries mark files with "use client" for servers that render React. Here there is none.
    rolldownOptions: { checks: { moduleLevelDirective: false, pluginTimings: false } },
  },
});
