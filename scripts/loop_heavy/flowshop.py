"""Plain loops, as models write them: next comes the job that leaves the machines least idle."""


def schedule(times, seed):
    left, order, free = list(range(len(times))), [], [0] * times.shape[1]
    while left:
        job = min(left, key=lambda job: sum(after(free, times[job])) - sum(times[job]))
        free = after(free, times[job])
        left.remove(job)
        order.append(job)
    return order


def after(free, work):
    done, ends = 0, []
    for machine in range(len(free)):
        done = max(done, free[machine]) + work[machine]
        ends.append(done)
    return ends
