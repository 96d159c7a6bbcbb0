"""Capacitated vehicle routing, where the program is the whole solver."""

from hardcase.problems import cvrp
from hardcase.settings import settings
from hardcase.tasks.shells.solver import call_for_routes
from hardcase.tasks.task import Task, programs


@settings
class RoutingSolver(Task[cvrp.Deliveries]):
    problem = cvrp.CVRP
    generators = {"uniform": cvrp.uniform, "clustered": cvrp.clustered}
    description = (
        "Capacitated vehicle routing. Any number of identical vehicles leave a depot and return to it. "
        "Every customer must be visited exactly once, and the demands on a route may not exceed the "
        "capacity. The function builds all the routes. The goal is the least total distance."
    )
    function = "solve"
    controls = programs("cvrp", "savings", "cheapest_insertion")
    suites = ("cvrplib",)
    shell = staticmethod(call_for_routes)

    def arguments(self, instance: cvrp.Deliveries, seed: int) -> tuple[object, ...]:
        sites = instance.sites
        return sites.unit_distances, instance.demands, instance.capacity, sites.unit_coords, seed
