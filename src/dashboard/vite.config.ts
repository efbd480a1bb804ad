import { defineConfig } from 'vite';

export default defineConfig({
  logLevel: 'warn',
  build: {
    outDir: '../../dist/dashboard',
    emptyOutDir: true,
    // One small stylesheet keeps the cascade in the same order on every page.
    cssCodeSplit: false,
    rolldownOptions: { checks: { pluginTimings: false } },
  },
});
