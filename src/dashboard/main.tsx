import './styles/theme.css';
import './styles/base.css';
import { QueryClientProvider } from '@tanstack/react-query';
import { createRoot } from 'react-dom/client';
import { App } from './app.tsx';
import { cache } from './plane/cache.ts';
import { checkSignIn } from './plane/sign-in.ts';
import { applyTheme } from './shell/theme.ts';

applyTheme();
checkSignIn();

createRoot(document.getElementById('app') as HTMLElement).render(
  <QueryClientProvider client={cache}>
    <App />
  </QueryClientProvider>,
);
