export const OPS_COMMANDS = {
  doctor: () => import('../commands/doctor.ts'),
  service: () => import('../commands/service.ts'),
  deploy: () => import('../commands/deploy.ts'),
  login: () => import('../commands/login.ts'),
  logout: () => import('../commands/logout.ts'),
};
