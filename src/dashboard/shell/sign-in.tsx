import './sign-in.css';
import { signIn } from '../plane/sign-in.ts';
import { Advice } from '../ui/advice.tsx';
import { Copyable } from '../ui/copyable.tsx';
import { TextField } from '../ui/field.tsx';
import { Form } from '../ui/form.tsx';
import { Notice } from '../ui/notice.tsx';
import { Page } from '../ui/page.tsx';
import { Brand } from './brand.tsx';

export const SignIn = ({ reason }: { reason?: string }) => (
  <main className="sign-in stack">
    <Brand />
    <div className="card card-body">
      <Page title="Sign in">
        {reason && (
          <Notice tone="warn">
            <Advice text={reason} />
          </Notice>
        )}
        <p>This command makes a link that signs you in. For a phone, add --qr.</p>
        <Copyable text="bifrost open" />
        <Form id="sign-in" submit="Sign in" onSubmit={({ token }) => signIn({ token })}>
          <TextField
            name="token"
            label="Or paste a token"
            type="password"
            hint="An admin's or a client's. A sign-in lasts 30 days, and ends with its token."
          />
        </Form>
      </Page>
    </div>
  </main>
);
