import { createHmac, timingSafeEqual } from 'node:crypto';
import { coordinates, type GpsMessage, messageTime, vehicleId } from '@app/contracts';
import { Public } from '@app/platform/auth';
import {
  BadRequestException,
  Body,
  Controller,
  Headers,
  HttpCode,
  Post,
  RawBody,
  ServiceUnavailableException,
  UnauthorizedException,
  UnsupportedMediaTypeException,
} from '@nestjs/common';
import { z } from 'zod';
import { TelemetryService } from './telemetry.service.js';
import { TelemetrySettings } from './telemetry.settings.js';

const pointsSchema: z.ZodType<GpsMessage[]> = z
  .array(z.object({ vehicleId, ...coordinates, recordedAt: messageTime }))
  .max(1000);

/** A delivery that is sent twice does no harm: a point is stored once, however often it comes. */
@Controller('webhooks/positions')
export class PositionsWebhook {
  constructor(
    private readonly telemetry: TelemetryService,
    private readonly settings: TelemetrySettings,
  ) {}

  @Post()
  @Public()
  @HttpCode(202)
  async receive(
    @Headers('x-signature') signature: string | undefined,
    @RawBody() bytes: Buffer | undefined,
    @Body() body: unknown,
  ): Promise<{ accepted: number }> {
    this.checkSignature(signature, bytes);
    const { data: points, error } = pointsSchema.safeParse(body);
    if (error) throw new BadRequestException(z.prettifyError(error));
    await this.telemetry.report(points);
    return { accepted: points.length };
  }

  private checkSignature(signature = '', bytes?: Buffer): void {
    const secret = this.settings.WEBHOOK_SECRET;
    if (!secret) throw new ServiceUnavailableException('The webhook is off: set WEBHOOK_SECRET');
    if (!bytes) throw new UnsupportedMediaTypeException('Send a body of type application/json');
    const given = /^sha256=([\da-f]{64})$/i.exec(signature)?.[1];
    const expected = createHmac('sha256', secret).update(bytes).digest();
    if (!given || !timingSafeEqual(Buffer.from(given, 'hex'), expected)) {
      throw new UnauthorizedException('X-Signature must be "sha256=" and the body\'s HMAC in hex');
    }
  }
}
