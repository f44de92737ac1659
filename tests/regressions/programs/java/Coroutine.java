import java.util.Iterator;
import java.util.List;
import kotlin.ResultKt;
import kotlin.Unit;
import kotlin.coroutines.Continuation;
import kotlin.coroutines.intrinsics.IntrinsicsKt;
import kotlin.coroutines.jvm.internal.SuspendLambda;
import kotlin.jvm.functions.Function2;
import kotlinx.coroutines.BuildersKt;
import kotlinx.coroutines.CoroutineScope;
import kotlinx.coroutines.DelayKt;
import kotlinx.coroutines.Dispatchers;

/** In Java, to need no Kotlin compiler: `runBlocking(Dispatchers.Default) { for (step in steps) { step(); delay(1) } }` */
@SuppressWarnings("serial")
final class Coroutine extends SuspendLambda implements Function2<CoroutineScope, Continuation<? super Object>, Object> {
    private final Iterator<Runnable> steps;

    private Coroutine(Iterator<Runnable> steps, Continuation<Object> completion) {
        super(2, completion);
        this.steps = steps;
    }

    static void run(List<Runnable> steps) throws InterruptedException {
        System.setProperty("kotlinx.coroutines.scheduler.core.pool.size", "4");
        BuildersKt.runBlocking(Dispatchers.getDefault(), new Coroutine(steps.iterator(), null));
    }

    @Override
    @SuppressWarnings("unchecked")
    public Continuation<Unit> create(Object scope, Continuation<?> completion) {
        return (Continuation<Unit>) (Continuation<?>) new Coroutine(steps, (Continuation<Object>) completion);
    }

    @Override
    public Object invoke(CoroutineScope scope, Continuation<? super Object> completion) {
        return ((Coroutine) (Object) create(scope, completion)).invokeSuspend(Unit.INSTANCE);
    }

    @Override
    protected Object invokeSuspend(Object result) {
        ResultKt.throwOnFailure(result);
        while (steps.hasNext()) {
            steps.next().run();
            // Other work competes for the dispatcher's threads, so this coroutine moves between them.
            for (int i = 0; i < 2; i++) Dispatchers.getDefault().dispatch(getContext(), Carriers::dawdle);
            if (DelayKt.delay(1, this) == IntrinsicsKt.getCOROUTINE_SUSPENDED()) return IntrinsicsKt.getCOROUTINE_SUSPENDED();
        }
        return Unit.INSTANCE;
    }
}
