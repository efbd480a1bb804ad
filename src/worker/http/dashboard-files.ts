const API_PATH = /^\/(api|jobs|health|metrics)(\/|$)/;

/** The dashboard's file at this path or, for a browser that follows a deep link, its page. */
export async function dashboardFile(request: Request, files: Fetcher): Promise<Response | undefined> {
  const url = new URL(request.url);
  if (!['GET', 'HEAD'].includes(request.method) || API_PATH.test(url.pathname)) return undefined;
  const file = await files.fetch(request);
  if (file.status !== 404) return file;
  return request.headers.get('accept')?.includes('text/html')
    ? files.fetch(new Request(url.origin, request))
    : undefined;
}
